"""Run Python code in a new process."""

import os
import subprocess
import sys


def run_python(script, directory=None, **environment):
    """The standard output of ``script``, run with additional environment variables."""
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(
        command, cwd=directory, env=os.environ | environment, text=True
    )
    return output.strip()
