"""Reviews: what each move of a recorded game cost, in an agent's judgement."""
