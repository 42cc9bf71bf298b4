"""`ExecutionContext.imap` is ordered, bounds its memory, and can be cancelled."""

import itertools
import threading
import weakref

import pytest

from nx_hyperbolic._core.context import ExecutionContext

TIMEOUT_SECONDS = 30


class Item:
    """An object that supports weak references."""


@pytest.fixture
def context():
    with ExecutionContext(0, 2, False).start_execution(work=1e9) as started_context:
        yield started_context


def test_imap_preserves_order_when_later_task_finishes_first(context):
    second_task_finished = threading.Event()

    def run_task(index):
        if index == 0:
            assert second_task_finished.wait(TIMEOUT_SECONDS)
        second_task_finished.set()
        return index

    assert list(context.imap(run_task, range(50))) == list(range(50))


def test_imap_consumes_a_bounded_number_of_items(context):
    items = iter(range(1000))
    assert list(itertools.islice(context.imap(abs, items), 5)) == list(range(5))
    assert next(items) < 25


def test_imap_releases_an_item_before_the_next_is_produced(context):
    released = threading.Event()

    def make_item(index):
        if index > 0:
            assert released.wait(TIMEOUT_SECONDS)
            released.clear()
        item = Item()
        weakref.finalize(item, released.set)
        return item

    assert list(context.imap(type, map(make_item, range(40)))) == [Item] * 40


def test_closing_imap_cancels_pending_tasks(context):
    closed, started_indices = threading.Event(), []

    def run_task(index):
        started_indices.append(index)
        return index == 0 or closed.wait(TIMEOUT_SECONDS)

    results = context.imap(run_task, range(100))
    assert next(results)
    results.close()
    closed.set()
    context.submit(int).result()  # The queue is FIFO, so it is now empty.
    assert max(started_indices) <= context.thread_count
