"""Spaghetti bridges: mechanics, networks, optimisation and reading trusses from pictures."""
