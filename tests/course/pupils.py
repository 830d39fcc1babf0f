"""What pupils make of the starters: ten different ideas, and a copy in disguise."""

import ast
import re

from polystack.course.handout.starter_programs import starter_programs
from polystack.game.rules import Rules
from polystack.translation import ENGLISH

STARTERS = starter_programs(Rules("tower"), ENGLISH)

# Each replaces the body of `cost`.
IDEAS = {
    "covered": """
    covered = sum(after.heights) - sum(before.heights) - 4
    return row + 4 * covered
""",
    "steps": """
    steps = 0
    for x in range(len(after.heights) - 1):
        steps += abs(after.heights[x] - after.heights[x + 1])
    return 5 * sum(after.heights) + steps + 2 * row
""",
    "squares": """
    lowest = min(after.heights)
    behind = sum((height - lowest) ** 2 for height in after.heights)
    steps = sum(abs(a - b) for a, b in zip(after.heights, after.heights[1:]))
    return 40 * sum(after.heights) + 8 * steps + behind
""",
    "variance": """
    mean = sum(after.heights) / len(after.heights)
    spread = 0.0
    for height in after.heights:
        spread = spread + (height - mean) * (height - mean)
    return mean * 60 + spread
""",
    "wells": """
    walls = [10**6, *after.heights, 10**6]
    depths = [min(walls[x - 1], walls[x + 1]) - walls[x] for x in range(1, len(walls) - 1)]
    deep = sum(depth * (depth + 1) // 2 for depth in depths if depth > 1)
    return 6 * sum(after.heights) + deep + 3 * row
""",
    "top": """
    growth = max(after.heights) - max(before.heights)
    gaps = sum(new - old for new, old in zip(after.heights, before.heights))
    return (gaps * 3 + growth + row, growth)
""",
    "flats": """
    flats = 0
    previous = None
    for height in after.heights:
        if height == previous:
            flats += 1
        previous = height
    return 7 * sum(after.heights) - 3 * flats + 2 * row
""",
    "range": """
    ordered = sorted(after.heights)
    middle = ordered[len(ordered) // 2]
    return 4 * sum(ordered) + (ordered[-1] - middle) + 2 * (middle - ordered[0])
""",
    "prices": """
    prices = {0: 0, 1: 1, 2: 4}
    total, x = 9 * sum(after.heights) + 3 * row, 1
    while x < len(after.heights):
        total += prices.get(abs(after.heights[x - 1] - after.heights[x]), 9)
        x += 1
    return total
""",
    "edges": """
    inner = after.heights[1:-1]
    sides = after.heights[0] + after.heights[-1]
    if sides * len(inner) < 2 * sum(inner):
        return sum(after.heights) * 3 + row + 2
    return sum(after.heights) * 3 + row
""",
}


def python_with(idea):
    return STARTERS["bot.py"].replace("    return row\n", IDEAS[idea].lstrip("\n"))


def cpp_with(waste, steps):
    body = f"""    double total = 0;
    for (size_t x = 0; x < after.heights.size(); x++) {{
        total += {waste} * after.heights[x];
        if (x > 0) total += {steps} * abs(after.heights[x] - after.heights[x - 1]);
    }}
    return total + row;
"""
    return STARTERS["bot.cpp"].replace("after, int row) {\n    return row;\n", "after, int row) {\n" + body)


def disguised(source):
    """The Python with other names and comments, and its functions in the reverse order."""
    tree = ast.parse(source)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    others = [node for node in tree.body if node not in functions]
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names |= {node.name for node in functions} | {"before", "after", "heights"}
    text = "\n\n# My own work.\n".join(map(ast.unparse, [*others[:-1], *reversed(functions), others[-1]]))
    return re.sub(rf"\b({'|'.join(names)})\b", lambda name: f"my_{name[0][::-1]}", text) + "\n"


def moodle(name, number, file="bot.py"):
    return f"{name}_{number}_assignsubmission_file/{file}"
