"""Designs, the models of choice and response time, and their likelihoods."""
