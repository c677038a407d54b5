"""Files and web pages that a message carries. Each reader loads its library when first used."""
