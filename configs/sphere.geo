// A sphere in a cube of open space, with a smaller cube around it on which the far field is taken. Metres.
SetFactory("OpenCASCADE");
DefineConstant[radius = 0.3, inner = 0.5, outer = 1.5];

Sphere(1) = {0, 0, 0, radius};
Box(2) = {-inner, -inner, -inner, 2 * inner, 2 * inner, 2 * inner};
Box(3) = {-outer, -outer, -outer, 2 * outer, 2 * outer, 2 * outer};
BooleanDifference(4) = { Volume{3}; Delete; }{ Volume{2}; };
BooleanDifference(5) = { Volume{2}; Delete; }{ Volume{1}; Delete; };
BooleanFragments{ Volume{4, 5}; Delete; }{}

r = 1.01 * radius;
a = 1.01 * inner;
skin() = Surface In BoundingBox{-r, -r, -r, r, r, r};
huygens() = Surface In BoundingBox{-a, -a, -a, a, a, a};
huygens() -= skin();
Physical Volume("space") = Volume{:};
Physical Surface("sphere") = {skin()};
Physical Surface("huygens") = {huygens()};
MeshSize{ PointsOf{ Surface{:}; } } = outer;  // so that the case's size rules
