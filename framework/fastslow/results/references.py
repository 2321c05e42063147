"""The works that results cite."""

COOMANS = (
    "Coomans, F., Hofman, A., Brinkhuis, M., van der Maas, H. L. J., & Maris, G. (2016). "
    "Distinguishing fast and slow processes in accuracy - response time data. "
    "PLoS ONE, 11(5), e0155149."
)
VAN_MAANEN = (
    "van Maanen, L., de Jong, R., & van Rijn, H. (2014). How to assess the existence of competing "
    "strategies in cognitive tasks: A primer on the fixed-point property. PLoS ONE, 9(8), e106113."
)
YEKUTIELI = (
    "Benjamini, Y., & Yekutieli, D. (2001). The control of the false discovery rate in multiple "
    "testing under dependency. The Annals of Statistics, 29(4), 1165-1188."
)
WILKS = (
    "Wilks, S. S. (1938). The large-sample distribution of the likelihood ratio for testing "
    "composite hypotheses. The Annals of Mathematical Statistics, 9(1), 60-62."
)
PEARSON = (
    "Pearson, K. (1900). On the criterion that a given system of deviations from the probable in "
    "the case of a correlated system of variables is such that it can be reasonably supposed to "
    "have arisen from random sampling. Philosophical Magazine, 50(302), 157-175."
)
