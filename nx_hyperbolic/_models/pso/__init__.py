"""dPSO, fPSO, nPSO and E-PSO, in which nodes arrive one at a time."""
