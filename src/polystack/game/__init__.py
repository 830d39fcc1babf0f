"""The games: pieces, rules, boards and replays."""
