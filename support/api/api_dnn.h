/* cuDNN descriptor calls whose arguments mean something else to MIOpen. */
#ifndef HIPIFY_API_DNN_H
#define HIPIFY_API_DNN_H

#ifndef MIOPEN_BETA_API
#define MIOPEN_BETA_API
#endif
#include <miopen/miopen.h>

/* Both libraries list the lengths in NCHW order, whatever the layout. */
static inline miopenStatus_t hipifyDnnSetTensor4dDescriptor(miopenTensorDescriptor_t tensor,
                                                            miopenTensorLayout_t layout,
                                                            miopenDataType_t type, int images,
                                                            int channels, int height, int width) {
  const int lengths[] = {images, channels, height, width};
  return miopenSetNdTensorDescriptorWithLayout(tensor, type, layout, lengths, 4);
}

/* MIOpen takes the compute type from the tensors. */
static inline miopenStatus_t hipifyDnnSetConvolution2dDescriptor(
    miopenConvolutionDescriptor_t convolution, int padHeight, int padWidth, int strideHeight,
    int strideWidth, int dilationHeight, int dilationWidth, miopenConvolutionMode_t mode,
    miopenDataType_t computeType) {
  (void)computeType;
  return miopenInitConvolutionDescriptor(convolution, mode, padHeight, padWidth, strideHeight,
                                         strideWidth, dilationHeight, dilationWidth);
}

/* The math type only permits less precision. */
typedef enum { HIPIFY_DNN_DEFAULT_MATH, HIPIFY_DNN_TENSOR_OP_MATH, HIPIFY_DNN_TENSOR_OP_MATH_ALLOW_CONVERSION, HIPIFY_DNN_FMA_MATH } hipifyDnnMathType;
static inline miopenStatus_t hipifyDnnSetConvolutionMathType(miopenConvolutionDescriptor_t convolution, hipifyDnnMathType type) {
  return (void)type, convolution ? miopenStatusSuccess : miopenStatusBadParm;
}

/* MIOpen's tanh is beta * tanh(alpha * x); elsewhere alpha is cuDNN's coefficient. */
static inline miopenStatus_t hipifyDnnSetActivationDescriptor(
    miopenActivationDescriptor_t activation, miopenActivationMode_t mode,
    miopenNanPropagation_t nanPropagation, double coefficient) {
  (void)nanPropagation;
  const double alpha = mode == miopenActivationTANH ? 1.0 : coefficient;
  return miopenSetActivationDescriptor(activation, mode, alpha, 1.0, 1.0);
}

#endif
