FROM python:3.11-slim

# PyTorch's usual Linux build brings several GB of CUDA. To do without, name its CPU index with
# --build-arg PIP_EXTRA_INDEX_URL=...
ARG PIP_EXTRA_INDEX_URL

# osmium links to libexpat, and the baselines are compiled where no wheel fits.
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 g++ && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/requirements.txt "/source[all]"

RUN useradd --create-home nextstop && install -d -o nextstop -m 700 /guides
USER nextstop
WORKDIR /guides
VOLUME /guides

# The package is read-only for this user, so compiled kernels and encoders are kept beside the guides.
ENV NUMBA_CACHE_DIR=/guides/.cache/numba XDG_CACHE_HOME=/guides/.cache

EXPOSE 8000
ENTRYPOINT ["nextstop"]
CMD ["--help"]
