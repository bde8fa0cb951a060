"""Parses, walks, serialises and compares some of Python's own library."""

import ast
import collections
import difflib
import inspect
import io
import json
import tokenize

for module in (difflib, tokenize, inspect):
    source = inspect.getsource(module)
    tree = ast.parse(source)
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    counts = collections.Counter(token.string for token in tokens)
    json.loads(json.dumps(sorted(counts.items()), indent=1))
    list(difflib.unified_diff(source.splitlines(), ast.unparse(tree).splitlines()))
    compile(tree, "", "exec")
