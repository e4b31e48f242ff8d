"""What grammars are fitted to: observations, tableaux and priors."""
