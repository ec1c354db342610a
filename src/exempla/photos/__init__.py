"""Find photo files, and turn their bytes into upright sRGB pixels."""
