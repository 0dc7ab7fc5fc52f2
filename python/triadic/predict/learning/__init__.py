"""How a predictor learns from its own past: windows, examples, one learner and one calibration."""
