"""A small site in Yelp's markup, served on loopback: the default source and the test bed."""
