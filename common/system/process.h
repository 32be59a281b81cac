#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace bakefarm {

// The cores that this process is allowed to run on.
int UsableCores();
uint64_t MemoryBytes();
uint64_t PeakMemoryBytes();
uint64_t MachineMemoryBytes();

std::string HostName();
std::filesystem::path UsersCacheFolder();
// None if the variable is unset or empty.
std::optional<std::string> EnvironmentValue(const char* name);

// The width of the terminal behind standard error; none if it is a pipe or a file.
std::optional<int> TerminalColumns();

// After this, Ctrl-C and SIGTERM only make StopRequested() true. A second signal ends the process.
void CatchStopSignals();
bool StopRequested();

// Lets a server hold a connection for each of thousands of peers, and outlive those that hang up.
void PrepareToServe();

// Makes the allocator keep freed blocks for the next task, which is far cheaper than fresh pages from
// the system. Call it before starting threads.
void ReuseFreedMemory();
void ReturnFreedMemory();

// Asks for huge pages under a block that is about to be filled, as a fault for every small page is slow.
void PreferHugePages(void* block, size_t bytes);

// Denormal numbers are slow, and far too small to matter to light. Applies to the calling thread.
void FlushDenormalsToZero();

}  // namespace bakefarm
