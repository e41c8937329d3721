"""DE-MCMC: its moves, a population of chains, and the classic and automatic schedules that drive them."""
