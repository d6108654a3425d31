// SCEC's LOH.1: a layer 1 km thick over a half-space. Metres; z points down from the free surface.
SetFactory("OpenCASCADE");
// `fine` is the element size in the layer between source and receivers. The walls stand so far out that
// what they echo arrives after the 9 s of the benchmark.
DefineConstant[fine = 280, reach = 30000];

Box(1) = {4000 - reach, 5000 - reach, 0, 2 * reach, 2 * reach, 1000};
Box(2) = {4000 - reach, 5000 - reach, 1000, 2 * reach, 2 * reach, reach};
BooleanFragments{ Volume{1, 2}; Delete; }{}

Physical Volume("layer") = {1};
Physical Volume("half_space") = {2};
Physical Surface("surface") = Surface In BoundingBox{-2 * reach, -2 * reach, -1, 2 * reach, 2 * reach, 1};

// Sizes follow the wave speed around the paths, and grow with the distance from them.
Field[1] = Box;
Field[1].VIn = fine;
Field[1].VOut = 5000;
Field[1].XMin = -1000;
Field[1].XMax = 9400;
Field[1].YMin = -1000;
Field[1].YMax = 11100;
Field[1].ZMin = 0;
Field[1].ZMax = 1000;
Field[1].Thickness = 14000;
Field[2] = Box;
Field[2].VIn = 1.7 * fine;
Field[2].VOut = 5000;
Field[2].XMin = -1000;
Field[2].XMax = 9400;
Field[2].YMin = -1000;
Field[2].YMax = 11100;
Field[2].ZMin = 0;
Field[2].ZMax = 3200;
Field[2].Thickness = 14000;
// Elements much wider than the layer would be slivers in it.
Field[3] = MathEval;
Field[3].F = "1400 + 0.5 * Max(z - 1000, 0)";
Field[4] = MathEval;  // the source
Field[4].F = Sprintf("%g + 0.4 * Sqrt(x^2 + y^2 + (z - 2000)^2)", 0.7 * fine);
Field[5] = Min;
Field[5].FieldsList = {1, 2, 3, 4};
Background Field = 5;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.4;  // the worst element sets the time step
