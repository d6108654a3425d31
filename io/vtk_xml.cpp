#include "io/vtk_xml.hpp"

#include <vtkErrorCode.h>
#include <vtkNew.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {

void write_vtu(vtkUnstructuredGrid& grid, const Path& file) {
  vtkObject::GlobalWarningDisplayOff();
  replace_file_by(file, [&](const Path& draft) {
    const vtkNew<vtkXMLUnstructuredGridWriter> writer;
    writer->SetInputData(&grid);
    writer->SetFileName(draft.c_str());
    // Some ParaView builds fail on VTK's default, appended data.
    writer->SetDataModeToBinary();
    writer->SetHeaderTypeToUInt64();
    writer->SetCompressorTypeToLZ4();
    if (writer->Write() == 0 || writer->GetErrorCode() != vtkErrorCode::NoError) {
      fail("cannot write {}: {}; the disk has {} free", file.string(),
           vtkErrorCode::GetStringFromErrorCode(writer->GetErrorCode()),
           format_bytes(static_cast<double>(std::filesystem::space(file.parent_path()).available)));
    }
  });
}

}  // namespace dgwave
