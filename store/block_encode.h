/* The writing half of the block layout, for the two modules that make blocks. */
#pragma once

#include "store/block.h"
#include "store/packing.h"

/* The block must hold at least one hit. */
EncodedBlock *block_encode(const Block *block, Packer *packer);
