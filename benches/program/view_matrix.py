"""Prints with SymPy the exact matrix that the `derive` benchmark prints."""

from sympy import Matrix, pprint

eye, center, up = Matrix([3, 3, 4]), Matrix([1, 1, 3]), Matrix([0, 1, 0])
w = (eye - center).normalized()
u = up.cross(w).normalized()
rotation = Matrix.hstack(u, w.cross(u), w).T
pprint(rotation.row_join(-rotation * eye).col_join(Matrix([[0, 0, 0, 1]])))
