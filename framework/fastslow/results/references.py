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
