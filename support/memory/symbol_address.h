// The overloads with which CUDA's symbol copies take a symbol or its address. HIP's per-thread forms lack the first.
#ifndef HIPIFY_SYMBOL_ADDRESS_H
#define HIPIFY_SYMBOL_ADDRESS_H

namespace hipify {

template <class Symbol> inline const void* symbol_address(const Symbol& symbol) { return (const void*)&symbol; }
inline const void* symbol_address(const void* address) { return address; }

}  // namespace hipify

#endif
