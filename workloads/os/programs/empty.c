/* What os.launch-programs executes. */
int main(void)
{
    return 0;
}
