#pragma once

// Spark takes these from Java's StrictMath, which fixes the algorithm and so the last bit: its exp(1) is
// 2.7182818284590455, where the C library's is 2.718281828459045.
namespace firesteel::core {

double StrictExp(double x);
double StrictLog(double x);
double StrictLog10(double x);
double StrictPow(double base, double exponent);
double StrictSinh(double x);
double StrictCosh(double x);
double StrictAsin(double x);
double StrictAcos(double x);
double StrictAtan(double x);
double StrictAtan2(double y, double x);
double StrictCbrt(double x);
double StrictHypot(double x, double y);

}  // namespace firesteel::core
