// A road beside a thin noise barrier, in cross-section. Metres; y is up.
DefineConstant[height = 3];

Point(1) = {-8, 0, 0};
Point(2) = {0, 0, 0};
Point(3) = {16, 0, 0};
Point(4) = {16, 10, 0};
Point(5) = {-8, 10, 0};
Point(6) = {0, height, 0};
For i In {1:5}
  Line(i) = {i, i % 5 + 1};
EndFor
Line(6) = {2, 6};
Curve Loop(1) = {1:5};
Plane Surface(1) = {1};
Curve{6} In Surface{1};  // makes the mesh follow the barrier

Physical Surface("air") = {1};
Physical Curve("ground") = {1, 2};
Physical Curve("sky") = {3, 4, 5};
Physical Curve("barrier") = {6};
