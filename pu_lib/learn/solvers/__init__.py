"""The minimisers of the risk estimates. Each file imports only those listed after it.

descent      the losses other than the ramp
cccp         the ramp loss, as a series of convex steps
fast         the convex step, by the active-set method
near_kinks   a long convex problem, solved on the few rows that decide it
problem      a convex problem as arrays, and the certificate of its minimum
reference    the convex problems, stated in cvxpy
active_set   the compiled method
step         what a solver of the convex step takes and returns
"""
