// Student's t distribution. With INFINITY degrees of freedom it is the normal distribution.
#pragma once

// Returns the chance of a value at least as far from 0 as `t`, on either side.
double student_tails(double t, double freedom);

// Returns the distance from 0 beyond which the two tails hold `chance`, which is in (0, 1].
double student_critical(double chance, double freedom);
