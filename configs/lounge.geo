// A furnished lounge of 149 m³. Metres; z points up.
SetFactory("OpenCASCADE");
DefineConstant[length = 7.6, width = 6.2, height = 3.25, board = 0];

Box(1) = {0, 0, 0, length, width, height};
Box(2) = {0, 1.8, 0, 0.9, 2.4, 0.45};              // the sofa's seat
Box(3) = {0, 1.8, 0.45, 0.35, 2.4, 0.45};          // and its back
Box(4) = {3.0, width - 0.4, 0, 2.4, 0.4, 2.0};     // a bookcase
Box(5) = {length - 0.5, 0, 0, 0.5, 1.6, 0.9};      // a sideboard
Box(6) = {4.9, 1.3, 0, 0.8, 0.8, 0.45};            // a pouffe
BooleanDifference(7) = { Volume{1}; Delete; }{ Volume{2:6}; Delete; };

// The table's top is a thin wall, unless `board` gives it a thickness and legs. Those make tiny elements.
Rectangle(101) = {1.7, 2.4, 0.45, 0.8, 1.2};
Rectangle(102) = {1.3, 1.3, 0, 3.2, 3.4};          // a carpet
Rectangle(103) = {1.0, 0.8, 0, 2.4, 1.8};          // a window
Rectangle(104) = {3.4, 0.4, 0, 2.0, 2.5};          // and a curtain beside it
Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} { Surface{103, 104}; }
e = 0.01;
If (board > 0)
  Recursive Delete { Surface{101}; }
  Box(10) = {1.7, 2.4, 0.45 - board, 0.8, 1.2, board};
  For leg In {0:3}
    Box(11 + leg) = {1.75 + 0.66 * (leg % 2), 2.45 + 1.06 * Floor(leg / 2), 0, 0.04, 0.04, 0.45 - board};
  EndFor
  BooleanDifference{ Surface{102}; Delete; }{ Volume{11:14}; }
  BooleanDifference{ Volume{7}; Delete; }{ Volume{10:14}; Delete; }
  BooleanFragments{ Volume{7}; Delete; }{ Surface{102:104}; Delete; }
  table() = Surface In BoundingBox{1.7 - e, 2.4 - e, -e, 2.5 + e, 3.6 + e, 0.45 + e};
Else
  BooleanFragments{ Volume{7}; Delete; }{ Surface{101:104}; Delete; }
  table() = {101};
EndIf

Physical Volume("air") = Volume{:};
Physical Surface("table") = table();
Physical Surface("carpet") = {102};
Physical Surface("window") = {103};
Physical Surface("curtain") = {104};
floor() = Surface In BoundingBox{-e, -e, -e, length + e, width + e, e};
floor() -= {102};
Physical Surface("floor") = floor();
Physical Surface("ceiling") = Surface In BoundingBox{-e, -e, height - e, length + e, width + e, height + e};
Physical Surface("upholstery") = Surface In BoundingBox{-e, 1.8 - e, -e, 0.9 + e, 4.2 + e, 0.9 + e};
Physical Surface("upholstery") += Surface In BoundingBox{4.9 - e, 1.3 - e, -e, 5.7 + e, 2.1 + e, 0.45 + e};
Physical Surface("books") = Surface In BoundingBox{3 - e, width - 0.4 - e, -e, 5.4 + e, width + e, 2 + e};
