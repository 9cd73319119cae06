"""The concave-convex procedure for the ramp loss, and two solvers of its convex step."""
