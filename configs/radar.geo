// A metal pipe buried in soil, in cross-section. Metres; y is up and the ground is at y = 0.
SetFactory("OpenCASCADE");
DefineConstant[depth = 0.6, radius = 0.1];

Rectangle(1) = {-1.5, -1.4, 0, 3, 1.4};
Disk(2) = {0.2, -depth, 0, radius};
BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
Rectangle(4) = {-1.5, 0, 0, 3, 0.8};
BooleanFragments{ Surface{3, 4}; Delete; }{}

Physical Surface("soil") = {3};
Physical Surface("air") = {4};
Physical Curve("pipe") = Curve In BoundingBox{0.19 - radius, -depth - radius - 0.01, -1, 0.21 + radius, radius - depth + 0.01, 1};
Mesh.MeshSizeFromCurvature = 24;
