"""What the package knows of the methods. `make reference` generates it from their declarations."""

# fmt: off
from typing import Any

JOBS = {'graph.load', 'graph.generate', 'graph.update', 'graph.export', 'triangles', 'match',
        'census', 'cliques', 'rank.pagerank', 'rank.list', 'rank.tree', 'sort'}
# Methods that take top and offset.
PAGED = ['graph.export', 'triangles', 'match', 'census', 'cliques', 'rank.pagerank', 'rank.list',
        'rank.tree', 'sort']
# Parameters, by the data that they take.
NUMBERS = ['successors', 'weights', 'keys']
VERTEX_WEIGHTS = ['personalization', 'dangling', 'start']
# Members that are decimal strings beyond 2^63 - 1.
COUNTS = ['triangles', 'subgraphs', 'embeddings', 'symmetries']
# The parameters that ask for a table; None if none need.
TABLE_ASKED_BY: dict[str, Any] = {
    'graph.export': [None],
    'triangles': ['per'],
    'match': ['per', 'limit', 'output'],
    'census': [None],
    'cliques': [None],
    'rank.pagerank': [None],
    'rank.list': [None],
    'rank.tree': [None],
    'sort': [None],
}
# Given a parameter: the sure columns, and all types, * for others.
ROWS: dict[str, Any] = {
    'graph.export': [('per', 'vertex', ['vertex', 'label'], {'vertex': 'id', 'label': 'label'}),
        (None, None, ['source', 'target'], {'source': 'id', 'target': 'id', 'weight': 'float64'})],
    'triangles': [('per', 'vertex', ['vertex', 'triangles', 'clustering'], {'vertex': 'id',
        'triangles': 'uint64', 'clustering': 'float64'}), ('per', 'edge', ['source', 'target',
        'triangles'], {'source': 'id', 'target': 'id', 'triangles': 'uint32'})],
    'match': [('per', None, ['vertex', 'subgraphs'], {'vertex': 'id', 'subgraphs': 'uint64', '*':
        'uint64'})],
    'census': [('per', 'vertex', ['vertex'], {'vertex': 'id', '*': 'uint64'}), (None, None,
        ['graphlet', 'pattern', 'subgraphs'], {'graphlet': 'text', 'pattern': 'text', 'subgraphs':
        'count'}), ('directed', None, ['triad', 'subgraphs'], {'triad': 'text', 'subgraphs':
        'count'})],
    'cliques': [(None, None, ['size', 'cliques'], {'size': 'uint64', 'cliques': 'count'})],
    'rank.pagerank': [(None, None, ['vertex', 'score'], {'vertex': 'id', 'score': 'float64'})],
    'rank.list': [('graph', None, ['vertex', 'head', 'rank'], {'vertex': 'id', 'head': 'id', 'rank':
        'uint32'})],
    'rank.tree': [(None, None, ['vertex', 'parent', 'depth', 'preorder', 'size'], {'vertex': 'id',
        'parent': 'id or null', 'depth': 'uint32', 'preorder': 'uint32', 'size': 'uint32'})],
}
# Each column's member, and its type unless the request decides.
ARRAYS: dict[str, Any] = {
    'rank.list': {'rank': ('ranks', None)},
    'sort': {'key': ('keys', None), 'order': ('order', 'uint32')},
}
# Extensions of files' names.
INPUTS = ['lad', 'adjlist']
PACKED_INPUTS = ['gz', 'zst', 'xz', 'bz2', 'zip']
COMPRESSED = ['gz', 'tgz', 'bgz', 'z', 'zst', 'zstd', 'tzst', 'xz', 'txz', 'lzma', 'lz', 'lz4',
        'bz2', 'tbz2', 'br', 'sz', 'snappy', 'zip', '7z', 'rar', 'tar']
FORMATS = ['csv', 'jsonl', 'ndjson', 'npy', 'mtx', 'tsv', 'json', 'dot', 'gv', 'tab', 'psv',
        'parquet', 'pq', 'arrow', 'arrows', 'ipc', 'feather', 'orc', 'avro', 'xlsx', 'xls', 'ods',
        'npz', 'h5', 'hdf5', 'mat', 'pkl', 'pickle', 'rds', 'sqlite', 'db', 'duckdb', 'xml', 'html',
        'yaml', 'yml', 'graphml', 'gml', 'gexf', 'net', 'adjlist', 'lad', 'metis', 'dimacs', 'g6',
        'png', 'jpg', 'jpeg', 'svg', 'pdf']
# Those that are written.
COMPRESSIONS: dict[str, Any] = {
    'gz': 'gzip',
    'zst': 'zstd',
}
# The usual format, what to offer, and each extension's.
OUTPUTS: dict[str, Any] = {
    'table': ('csv', 'a table is written as .csv, .tsv, .jsonl, .json, .npy or .arrow, and then '
        'perhaps .gz or .zst', {'csv': 'csv', 'tsv': 'tsv', 'jsonl': 'jsonl', 'ndjson': 'jsonl',
        'json': 'json', 'npy': 'npy', 'arrow': 'arrow', 'arrows': 'arrow'}),
    'graph': ('csv',
        'a graph is written as .csv, .tsv, .mtx, .npy, .arrow, .jsonl or .json, and then '
        'perhaps .gz or .zst', {'csv': 'csv', 'jsonl': 'jsonl', 'ndjson': 'jsonl', 'json': 'json',
        'npy': 'npy', 'arrow': 'arrow', 'arrows': 'arrow', 'mtx': 'mtx', 'tsv': 'edgelist', 'txt':
        'edgelist', 'edges': 'edgelist', 'el': 'edgelist', 'edgelist': 'edgelist'}),
}
