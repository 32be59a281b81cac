#include "cli/commands.h"

int main(int argc, char** argv) { bakefarm::RunCommandLine(argc, argv); }
