__device__ inline unsigned vote() { return __ballot(1); }
