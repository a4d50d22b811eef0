"""Training wakeline's referee on the hard cases of a finished finder and judge."""
