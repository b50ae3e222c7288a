"""Which kinds of stream are open to players, and what each player may send to them and see of them."""
