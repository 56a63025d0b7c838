"""Signal work on ground motions: resampling, spectra, intensity measures, scaling and generation."""
