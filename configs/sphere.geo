// A sphere in a cube of open space, with a smaller cube around it on which the far field is taken. Metres.
SetFactory("OpenCASCADE");
DefineConstant[radius = 0.3, inner = 0.5, outer = 1.4, layer = 0.7, filled = 0];

// 27 blocks, so that the mesh follows the PML's edges.
cut() = {-outer, layer - outer, outer - layer, outer};
For n In {0:26}
  i = n % 3; j = Floor(n / 3) % 3; k = Floor(n / 9);
  Box(n + 1) = {cut(i), cut(j), cut(k), cut(i + 1) - cut(i), cut(j + 1) - cut(j), cut(k + 1) - cut(k)};
EndFor
Box(28) = {-inner, -inner, -inner, 2 * inner, 2 * inner, 2 * inner};
Sphere(29) = {0, 0, 0, radius};
BooleanFragments{ Volume{:}; Delete; }{}

r = 1.01 * radius;
a = 1.01 * inner;
ball() = Volume In BoundingBox{-r, -r, -r, r, r, r};
space() = Volume{:};
space() -= ball();
If (filled)
  Physical Volume("ball") = {ball()};
Else
  Delete{ Volume{ball()}; }
EndIf
skin() = Surface In BoundingBox{-r, -r, -r, r, r, r};
huygens() = Surface In BoundingBox{-a, -a, -a, a, a, a};
huygens() -= skin();
Physical Volume("space") = {space()};
Physical Surface("sphere") = {skin()};
Physical Surface("huygens") = {huygens()};
MeshSize{ PointsOf{ Surface{:}; } } = outer;  // so that the case's size rules
Mesh.MeshSizeFromCurvature = 12;              // elements around the sphere, at least
