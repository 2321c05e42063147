"""Are time and accuracy related, given the person?

If they are not, all of the accuracies are independent of all of the times, given the persons. The
product of an accuracy residual and a time residual then has mean 0 as long as *either* residual has
mean 0 for each person. So neither needs a model: it is enough to take out the few ways in which
persons differ over the items (`profiles`, `projection`). The tests (`components`) and the effect
(`odds_ratios`) are sums of such products over persons, who also give their variance.
"""
