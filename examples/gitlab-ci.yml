# For .gitlab-ci.yml. Set EVGEN_REPOSITORY to the URL of evgen's repository, and EVGEN_REF to a commit.
evgen:
  image: python:3.12
  script:
    - pip install "git+${EVGEN_REPOSITORY}@${EVGEN_REF}"
    - evgen check
