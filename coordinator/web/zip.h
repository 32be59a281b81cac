#pragma once

#include "coordinator/output/bake_files.h"

namespace bakefarm {

// Streams all the files of a bake as one uncompressed ZIP archive. Throws if `send` refuses any of it.
void WriteZip(BakeFiles& files, const BakeFiles::Take& send);

}  // namespace bakefarm
