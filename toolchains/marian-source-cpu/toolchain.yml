description: Marian, compiled for the CPU alone
variant-of: marian-source
needs: []
environment: {GPU_ARCHITECTURES: ""}
