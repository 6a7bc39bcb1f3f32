#pragma once

/// How many times the program has called operator new. Only the demonstration needs this.
long n_allocations();
