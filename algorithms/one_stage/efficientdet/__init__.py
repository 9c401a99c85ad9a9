"""EfficientDet (Tan, Pang and Le 2020): EfficientNet, a BiFPN, and compound scaling."""
