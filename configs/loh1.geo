// SCEC's LOH.1: a layer 1 km thick over a half-space. Metres; z points down from the free surface.
SetFactory("OpenCASCADE");
// `fine` is the element size in the layer between source and receivers. The walls stand so far out that
// what they echo arrives after the 9 s of the benchmark.
DefineConstant[fine = 350, reach = 30000];

Box(1) = {4000 - reach, 5000 - reach, 0, 2 * reach, 2 * reach, 1000};
Box(2) = {4000 - reach, 5000 - reach, 1000, 2 * reach, 2 * reach, reach};
BooleanFragments{ Volume{1, 2}; Delete; }{}

Physical Volume("layer") = {1};
Physical Volume("half_space") = {2};
Physical Surface("surface") = Surface In BoundingBox{-2 * reach, -2 * reach, -1, 2 * reach, 2 * reach, 1};

// Sizes follow the wave speed, and are least around the paths to the receivers. Waves that meet elements too
// coarse for them scatter back, so sizes grow much only where such echoes could not return in time.
speed = "(1 + 0.75 * Min(Max(z - 1000, 0) / 500, 1))";
paths = "(1 + 0.2 * Min((Max(Sqrt((x - 4000)^2 + (y - 5000)^2) - 7500, 0) + Max(z - 2600, 0)) / 2000, 1))";
echoes = "(1 + (Max(Sqrt((x - 3000)^2 + (y - 4000)^2 + 1.7 * Max(z - 1000, 0)^2) - 11000, 0) / 6500)^2)";
Field[1] = MathEval;
Field[1].F = StrCat(Sprintf("%g * ", fine), speed, " * ", paths, " * ", echoes);
// Elements much wider than the layer would be slivers in it.
Field[2] = MathEval;
Field[2].F = "Min(1400 + 0.5 * Max(z - 1000, 0), 5000)";
Field[3] = MathEval;  // the source
Field[3].F = Sprintf("%g + 0.4 * Sqrt(x^2 + y^2 + (z - 2000)^2)", 0.75 * fine);
Field[4] = Min;
Field[4].FieldsList = {1, 2, 3};
Background Field = 4;
Mesh.MeshSizeExtendFromBoundary = 0;
