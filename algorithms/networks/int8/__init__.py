"""Running networks in 8-bit integers, by quantisation after training (Jacob et al. 2018)."""
