@"%PYTHON%" -c "import sys; input(); [print('pos 1 0', flush=True) for _ in sys.stdin]"
