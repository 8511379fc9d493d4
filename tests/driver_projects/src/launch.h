extern "C" int launch(float *values);
