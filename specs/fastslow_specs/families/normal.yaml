name: normal
title: normal
log_density: -z**2/2 - log(2*pi)/2
