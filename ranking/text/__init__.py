"""Words, phrases and documents as arrays, in any language."""
