// An L-shaped living room under a pitched ceiling, with a column and an open door. Metres; z is up.
SetFactory("OpenCASCADE");
DefineConstant[length = 6.5, width = 5, eaves = 2.5, ridge = 3.3];

// The cross-section, drawn in the plane x = 0 and swept along the room.
Point(1) = {0, 0, 0};
Point(2) = {0, width, 0};
Point(3) = {0, width, eaves};
Point(4) = {0, 0.4 * width, ridge};
Point(5) = {0, 0, eaves};
For i In {1:5}
  Line(i) = {i, i % 5 + 1};
EndFor
Curve Loop(1) = {1:5};
Plane Surface(1) = {1};
Extrude {length, 0, 0} { Surface{1}; }

Box(2) = {0.6 * length, 0.65 * width, -1, length, width, ridge + 2};  // the corner that makes the L
Box(3) = {0.4 * length, 0.25 * width, -1, 0.45, 0.45, ridge + 2};     // the column
BooleanDifference(4) = { Volume{1}; Delete; }{ Volume{2, 3}; Delete; };
Box(5) = {length, 1, 0, 0.45, 1, 2};                                  // the doorway
BooleanUnion(6) = { Volume{4}; Delete; }{ Volume{5}; Delete; };

Physical Volume("air") = {6};
Physical Surface("door") = Surface In BoundingBox{length + 0.4, 0, -1, length + 0.5, width, ridge};
