#include "analysis/compare/interval.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* From here on, Student's distribution is the normal one to four digits. */
#define FREEDOM_MAX 1e5

/* The weight is that of the earlier variance. */
static double quantile(const struct tw_estimate *before, const struct tw_estimate *after,
                       double weight, double chance)
{
    const double first = weight * before->variance;
    const double second = after->variance;
    if (first + second <= 0)
        return gsl_cdf_ugaussian_Qinv(chance);
    const double share = first / (first + second);
    double freedom =
        1 / (share * share / before->freedom + (1 - share) * (1 - share) / after->freedom);
    if (before->shares_variance || after->shares_variance)
        freedom = before->freedom;
    return freedom > FREEDOM_MAX ? gsl_cdf_ugaussian_Qinv(chance)
                                 : gsl_cdf_tdist_Qinv(chance, fmax(freedom, 1));
}

struct tw_range tw_difference_range(const struct tw_estimate *before,
                                    const struct tw_estimate *after, double chance)
{
    const double difference = after->value - before->value;
    const double reach =
        quantile(before, after, 1, chance) * sqrt(before->variance + after->variance) +
        before->error + after->error;
    return (struct tw_range){
        before->may_be_higher || after->may_be_lower ? -INFINITY : difference - reach,
        after->may_be_higher || before->may_be_lower ? INFINITY : difference + reach,
    };
}

/* The least r for which top - r * bottom is within its noise of zero. The noises are the variances
 * times the square of the quantile. */
static double least_ratio(double top, double top_noise, double bottom, double bottom_noise)
{
    const double excess = top * top - top_noise;
    if (top <= 0 || excess <= 0)
        return 0;
    if (top_noise == 0 && bottom_noise == 0)
        return top / bottom;
    return excess / (top * bottom + sqrt(top_noise * bottom * bottom + bottom_noise * excess));
}

struct tw_range tw_change_range(const struct tw_estimate *before, const struct tw_estimate *after,
                                double chance)
{
    const double ratio = before->value > 0 ? after->value / before->value : 1;
    const double factor = pow(quantile(before, after, ratio * ratio, chance), 2);
    const double before_noise = factor * before->variance;
    const double after_noise = factor * after->variance;
    const double least = least_ratio(after->value - after->error, after_noise,
                                     before->value + before->error, before_noise);
    const double most = 1 / least_ratio(before->value - before->error, before_noise,
                                        after->value + after->error, after_noise);
    const bool is_exact = before_noise + after_noise + before->error + after->error == 0 &&
                          (before->value > 0 || after->value == 0);
    return (struct tw_range){
        before->may_be_higher || after->may_be_lower ? -1 : (is_exact ? ratio : least) - 1,
        after->may_be_higher || before->may_be_lower ? INFINITY : (is_exact ? ratio : most) - 1,
    };
}
