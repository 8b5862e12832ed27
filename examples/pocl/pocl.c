/* PoCL installs its SIGFPE handler when it first looks for devices. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

void install(void) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    if (clGetPlatformIDs(8, platforms, &count) != CL_SUCCESS || count == 0) {
        (void)fputs("no OpenCL platform: install pocl-opencl-icd\n", stderr);
        exit(1);
    }
    for (cl_uint i = 0, devices; i < count && i < 8; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 0, NULL, &devices);
}
