"""One reader for each form of file. A reader finds rows and headers, and leaves their meaning to others."""
