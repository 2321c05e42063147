"""The sentences and references of the methods paragraph."""

COLLINEARITY = (
    "In a mixture, each trial comes from one of two distributions, and the conditions differ only "
    "in the proportions. Its conditions' mean scores then lie on a straight line (Yantis et al., "
    "1991). We tested this by a method of our own: the signed area between the conditions, on two "
    "scores of each time's rank within its participant and, where accuracy was given, on the first "
    "of them and the error rate. Blocks that differ bend this line outwards, so a bend that way "
    "counted only beyond four times the variance that they added. Weights have Fieller's (1954) "
    "intervals."
)
SHIFT = (
    "In a shift, one distribution changes gradually, so that intermediate conditions average the "
    "outer conditions' quantiles. Its expected order statistics then lie on a straight line. We "
    "tested this in the same way, one-sidedly against the wider intermediate conditions of a "
    "mixture. The log-likelihood ratio is half the difference between the deviances of the two "
    "lines, with the participants' areas taken to be normally distributed."
)
REPLICATION = (
    "To allow for drift and blocks, the variance of every test came from the scatter between "
    "participants and, with fewer than five, from runs of consecutive trials."
)
RULE = (
    "Mixing places the intermediate conditions between the shift's line (0) and the mixture's (1). "
    "We called the data a mixture if, at the {alpha:g} level, the conditions differed, one lay "
    "between the others, the shift was rejected and the mixture was not, and a near mixture if the "
    "mixture misfit by at most a quarter of the distance between the lines. Neither was claimed "
    "where practice was confounded with the conditions, or error rates changed in a single step."
)
TWO_CONDITIONS = (
    "Following Miller (2006), we asked whether the effect fell on only some trials, while the "
    "others were like the control's. The test is our own, and takes the control's shape from the "
    "data. Such a mixture stretches the middle of the distribution more than the end where the "
    "affected trials gather, whereas a change of location and spread stretches it evenly; we "
    "tested this on the expected order statistics of 12 trials. Mixing places the stretch between "
    "that of a change of location and spread (0) and that of a constant delay on some trials (1). "
    "We called the data a mixture if, at the {alpha:g} level, the conditions differed and the "
    "stretch was uneven, mixing exceeded .5, and unaffected trials reached the control's edge."
)
FITS = (
    "Each participant had their own fast and slow distribution, and a share of the trials were "
    "uniformly distributed outliers. The mixture draws each trial from one of the two. The shift "
    "moves the parameters from one to the other or, where that had the lower AIC, moves a "
    "distribution of two fixed parts in location and spread, so that it is as free in shape as the "
    "mixture. The mixture's reported weights and components were partly pooled across participants "
    "(Lindstrom & Bates, 1990), with separate means for any groups."
)

FIELLER = (
    "Fieller, E. C. (1954). Some problems in interval estimation. Journal of the Royal "
    "Statistical Society, Series B, 16(2), 175-185."
)
LINDSTROM = (
    "Lindstrom, M. J., & Bates, D. M. (1990). Nonlinear mixed effects models for repeated "
    "measures data. Biometrics, 46(3), 673-687."
)
MILLER = (
    "Miller, J. (2006). A likelihood ratio test for mixture effects. Behavior Research Methods, "
    "38(1), 92-106."
)
ROUDER = (
    "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M. (2012). Default Bayes factors "
    "for ANOVA designs. Journal of Mathematical Psychology, 56, 356-374."
)
YANTIS = (
    "Yantis, S., Meyer, D. E., & Smith, J. E. K. (1991). Analyses of multinomial mixture "
    "distributions: New tests for stochastic models of cognition and action. Psychological "
    "Bulletin, 110(2), 350-374."
)
